function g = squeeze (g)
  if (numel (g.dims) > 2)
    g = resized (g, [g.dims(g.dims != 1), 1, 1]);
  end
end
