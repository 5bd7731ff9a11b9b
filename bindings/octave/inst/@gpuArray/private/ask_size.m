function varargout = ask_size (name, g, varargin)
  if (nargin > 2 || nargout > 1)
    varargout = with_arguments (name, g, varargin, nargout);
    return;
  end
  dims = g.dims;
  flat = numel (dims) == 2;
  switch (name)
    case 'size', answer = dims;
    case {'numel', 'nzmax'}, answer = prod (dims);
    case 'ndims', answer = numel (dims);
    case 'length', answer = max (dims) * all (dims);
    case 'rows', answer = dims(1);
    case 'columns', answer = dims(2);
    case 'isempty', answer = ! all (dims);
    case 'isscalar', answer = all (dims == 1);
    case 'isvector', answer = flat && any (dims == 1);
    case 'isrow', answer = flat && dims(1) == 1;
    case 'iscolumn', answer = flat && dims(2) == 1;
    case 'ismatrix', answer = flat;
    case 'issquare', answer = flat && dims(1) == dims(2);
    case 'size_equal', answer = true;
  end
  varargout = {answer};
end

function answers = with_arguments (name, g, args, wanted)
  dims = size (g);
  if (strcmp (name, 'size_equal'))
    answers = {all(cellfun (@(x) isequal (size (x), dims), args))};
  elseif (strcmp (name, 'numel'))
    answers = {1};  % Octave asks how many values g{...} stands for.
  elseif (! strcmp (name, 'size'))
    error ('Octave:invalid-fun-call', 'Invalid call to %s', name);
  elseif (isempty (args))
    answers = num2cell (folded_size (dims, wanted));
  else
    [args{:}] = gather (args{:});
    [answers{1:max (wanted, 1)}] = size (0, args{:});
    asked = [args{:}];
    dims(end+1) = 1;
    dims = dims(min (asked, numel (dims)));
    answers = merge (wanted > 1, num2cell (dims), {dims});
  end
end
