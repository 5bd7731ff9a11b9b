function g = ctranspose (g)
  g = transpose (g);
end
