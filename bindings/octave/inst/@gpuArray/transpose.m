function g = transpose (g)
  if (numel (g.dims) > 2)
    error ('transpose not defined for N-D objects');
  end
  g = permute (g, [2, 1]);
end
