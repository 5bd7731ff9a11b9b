% gpuArray.NAME (ARGS{:})
function r = generated (name, args)
  if (! isempty (args))
    [args{:}] = gather (args{:});
  end
  switch (name)
    case {'colon', 'linspace'}
      r = gpuArray (feval (name, args{:}));
    case {'zeros', 'ones', 'Inf', 'inf', 'NaN', 'nan', 'true', 'false'}
      [dims, type] = size_and_class (name, args);
      value = feval (name, 1, type{:});
      r = filled (value, class (value), dims);
    case {'rand', 'randn'}
      [dims, type] = size_and_class (name, args);
      if (! all (ismember (type, {'single', 'double'})))
        unsupported (name, ['the argument ''', type{1}, '''']);
      end
      % Octave's generator gives the seed, so rand ('state', n) makes these repeatable too.
      r = device ('generate', name, [type, {'double'}]{1}, dims, floor (rand () * flintmax ()));
    case 'randi'
      [dims, type] = size_and_class (name, args(2:end));
      type = class (randi (args{1}, 1, type{:}));
      bounds = double ([1, args{1}(:)'](end-1:end));
      r = floor (generated ('rand', {dims}) .* (diff (bounds) + 1)) + bounds(1);
      r = converted (r, type);
    case 'eye'
      [dims, type] = size_and_class (name, args);
      if (numel (dims) > 2)
        error ('eye (A): use eye (size (A)) instead');
      end
      r = converted (gpuArray ((1:dims(1))') == 1:dims(2), class (eye (1, type{:})));
    otherwise
      unsupported ('gpuArray', ['gpuArray.', name]);
  end
end

function [dims, type] = size_and_class (name, args)
  is_text = cellfun ('isclass', args, 'char');
  type = args(is_text);
  args = args(! is_text);
  if (numel (args) > 1 && any (cellfun ('numel', args) != 1) || ! all (cellfun ('isreal', args)))
    error ('%s: dimensions must be a scalar or array of integers', name);
  end
  dims = cellfun (@(n) double (n(:)'), args, 'UniformOutput', false);
  dims = [dims{:}];
  if (isempty (dims))
    dims = double (isempty (args));
  end
  dims(dims < 0) = 0;
  dims(end+1:2) = dims(1);
end
