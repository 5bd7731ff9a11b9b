function g = vec (g, dim = 1)
  g = resized (g, [ones(1, dim - 1), prod(g.dims), 1]);
end
