% A reshape whose size is known to be right.
function g = resized (g, dims)
  if (numel (dims) != numel (g.dims) || any (dims != g.dims))
    g = device ('reshape', g.ref, dims);
  end
end
