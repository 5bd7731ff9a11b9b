% The indices of a subscript, from 0 and multiplied by STRIDE, as a gpuArray of int64.
function list = index_list (s, stride)
  [first, step, list] = deal (0, 1, s.list);
  if (! isempty (s.range))
    [first, step] = s.range{1:2};
    list = device ('generate', 'positions', 'int64', [s.count, 1]);
  end
  if (first != 0 || step * stride != 1)
    source = 'kernel void place(long i<>, long first, long step, out long r<>) { r = first + i * step; }';
    list = run_kernel ('index', source, 'place', false, list, int64 (first * stride), ...
                       int64 (step * stride));
  end
end
