% All sums of one offset from each list, the first list fastest, as a column of int64.
function at = outer_sum (lists)
  at = as_column (converted (lists{1}, 'int64'));
  for i = 2:numel (lists)
    next = converted (lists{i}, 'int64');
    at = run_kernel ('index', 'kernel void add(long a<>, long b<>, out long r<>) { r = a + b; }', ...
                     'add', false, at, resized (next, [1, prod(next.dims)]));
    at = as_column (at);
  end
end
