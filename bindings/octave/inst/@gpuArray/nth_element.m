function r = nth_element (g, n, varargin)
  [g, args] = split_arguments (g, varargin);
  dim = chosen_dim (g, args);
  indices = repmat ({':'}, 1, max (dim, numel (g.dims)));
  indices{dim} = n;
  r = indexed (sort (g, dim), indices);
end
