% horzcat, vertcat and cat.
function r = join (name, varargin)
  parts = varargin(1 + strcmp (name, 'cat'):end);
  dim = find (strcmp (name, {'vertcat', 'horzcat'}));
  if (isempty (dim))
    dim = gather (varargin{1});
  end
  samples = cellfun (@(x) sample (nthargout (2, @operand, x)), parts, 'UniformOutput', false);
  type = class (cat (dim, samples{:}));
  sizes = cellfun (@size, parts, 'UniformOutput', false);
  used = ! cellfun (@(dims) isequal (dims, [0, 0]), sizes);
  rank = max ([dim, cellfun('numel', sizes)]);
  sizes = cell2mat (cellfun (@(dims) folded_size (dims, rank), sizes(used)', 'UniformOutput', false));
  others = [1:dim-1, dim+1:rank];
  if (isempty (sizes) || any (any (sizes(:, others) != sizes(1, others))) || ! any (all (sizes, 2))
      || any (cellfun ('isclass', parts, 'char')))
    r = on_host (name, varargin{:});
    return;
  end
  dims = sizes(1, :);
  dims(dim) = sum (sizes(:, dim));
  parts = cellfun (@(x) converted (x, type), parts(used)(all (sizes, 2)), 'UniformOutput', false);
  refs = cellfun (@operand, parts, 'UniformOutput', false);
  r = device ('concat', double (dim), dims, refs{:});
end
