function g = ipermute (g, order)
  inverse(gather (order)) = 1:numel (order);
  g = permute (g, inverse);
end
