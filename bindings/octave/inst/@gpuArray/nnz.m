function count = nnz (g)
  count = gather (sum (as_column (g != 0), 1));
end
