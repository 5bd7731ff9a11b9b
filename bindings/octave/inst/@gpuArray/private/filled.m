function g = filled (value, type, dims)
  g = device ('generate', 'fill', type, dims, operand (value));
end
