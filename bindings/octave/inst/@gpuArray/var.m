function r = var (g, varargin)
  [g, args] = split_arguments (g, varargin);
  if (! all (g.dims) || (! isempty (args) && numel (args{1}) > 1))
    r = on_host ('var', g, args{:});
    return;
  end
  type = class (var (sample (g.type), args{:}));
  dim = chosen_dim (g, args(2:end));
  count = [g.dims, 1](dim);
  if (count == 1)
    r = filled (0, type, g.dims);
  else
    g = converted (g, type);
    r = sumsq (g - mean (g, dim), dim) ./ (count - 1 + (! isempty (args) && isequal (args{1}, 1)));
  end
end
