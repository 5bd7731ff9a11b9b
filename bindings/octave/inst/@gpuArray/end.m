function last = end (g, position, count)
  last = folded_size (g.dims, count)(position);
end
