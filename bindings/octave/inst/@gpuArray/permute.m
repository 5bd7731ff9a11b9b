function g = permute (g, order)
  g = gpuArray (g);
  order = double (gather (order)(:)');
  if (numel (order) < numel (g.dims) || any (sort (order) != 1:numel (order)))
    error ('permute: PERM is not a valid permutation vector');
  end
  dims = folded_size (g.dims, numel (order));
  moved = order(dims(order) != 1);
  if (issorted (moved) || ! all (dims))
    % The elements keep their order.
  elseif (numel (moved) <= 4)
    [~, ~, axes] = unique (moved);
    axes = num2cell (axes);
    g = resized (g, dims(dims != 1));
    g = device ('permute', g.ref, axes{:});
  else
    strides = cumprod ([1, dims]);
    at = outer_sum (arrayfun (@(d) (0:dims(d) - 1) * strides(d), moved, 'UniformOutput', false));
    g = as_column (g);
    g = device ('take', g.ref, at.ref, 1);
  end
  g = resized (g, dims(order));
end
