function g = reshape (g, varargin)
  [g, args] = split_arguments (g, varargin);
  count = prod (g.dims);
  unknown = cellfun ('isempty', args);
  args(unknown) = {1};
  is_valid = ! isempty (args) && sum (unknown) <= 1 && all (cellfun ('isnumeric', args)) ...
             && isscalar (args) != all (cellfun ('numel', args) == 1);
  if (is_valid)
    dims = cellfun (@(n) double (n(:)'), args, 'UniformOutput', false);
    dims = [dims{:}];
    dims(unknown) = count / prod (dims);
    is_valid = all (dims >= 0 & dims == fix (dims)) && prod (dims) == count;
  end
  if (is_valid)
    g = resized (g, dims);
  else
    g = on_host ('reshape', g, varargin{:});
  end
end
