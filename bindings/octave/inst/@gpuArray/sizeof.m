function bytes = sizeof (g)
  bytes = prod (g.dims) * sizeof (cast (0, g.type));
end
