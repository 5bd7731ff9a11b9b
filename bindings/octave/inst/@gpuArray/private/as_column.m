function g = as_column (g)
  g = resized (g, [prod(g.dims), 1]);
end
