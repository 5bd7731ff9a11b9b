function r = mean (g, varargin)
  [g, args] = split_arguments (g, varargin);
  if (! all (g.dims) || ! iscellstr (args) && ! isscalar (args) || iscellstr (args) && numel (args))
    r = on_host ('mean', g, args{:});
    return;
  end
  [~] = mean (0, args{:});
  dim = chosen_dim (g, args);
  r = sum (g, dim) ./ [g.dims, 1](dim);
end
