% What works along a dimension, and the matrix product.
function test_reductions (is_thorough = false)
  sizes = {[1, 5], [2, 3, 2], [0, 3]};
  if (is_thorough)
    sizes = [sizes, {[1, 1], [4, 1], [3, 4], [1, 1, 3], [2, 2, 1, 2, 2, 2], [0, 0], [1, 0]}];
  end
  for dims = sizes
    x = reshape (mod ((1:prod (dims{1})) * 5, 7) - 2, dims{1});
    along_each_dimension (x, {{}, {1}, {2}, {3}, {7}});
    searches (x);
  end
  for type = {'single', 'logical', 'int8', 'uint16', 'int64'}
    x = cast ([100, 0, 3; 100, -7, 3], type{1});
    along_each_dimension (x, {{}, {2}});
    searches (x);
    same_as_octave (@(x) sum (x, 'native'), {x});
    same_as_octave (@(x) sum (x, 2, 'double'), {x});
  end
  along_each_dimension ([NaN, 1, NaN, Inf, -0; 2, NaN, NaN, -Inf, -0; 2, 0, NaN, 1, -0], {{}});
  for f = {@sum, @any, @cumsum, @sort, @mean}
    same_as_octave (f{1}, {1:3, -1}, 'host', 2);
  end
  x = magic (4);
  tally (gather (sum (gpuArray (x), 'all') + max (gpuArray (x), [], 'all')) == 152, '''all''');
  norms ();
  products ();
end

function along_each_dimension (x, choices)
  for dim = choices
    dim = dim{1};
    for f = {@sum, @prod, @sumsq, @any, @all, @cumsum, @cumprod, @cummin, @cummax, @mean}
      same_as_octave (f{1}, [{x}, dim], 'host', 2);
    end
    same_as_octave (@sort, [{x}, dim], 'host', 2, 'outputs', 2);
    same_as_octave (@sort, [{x}, dim, {'descend'}], 'host', 2:3, 'outputs', 2);
    same_as_octave (@dot, [{x, x}, dim], 'host', 3);
    same_as_octave (@diff, [{x, 1}, dim], 'host', 2:3);
    same_as_octave (@var, [{x, 0}, dim], 'host', 2:3, 'ulps', 8);
    same_as_octave (@std, [{x, 1}, dim], 'host', 2:3, 'ulps', 8);
    for f = {@min, @max}
      same_as_octave (f{1}, [{x}, repmat({[]}, size (dim)), dim], 'host', 2:3, 'outputs', 2);
    end
  end
end

function searches (x)
  for outputs = 1:3
    same_as_octave (@find, {x}, 'outputs', outputs);
  end
  for f = {@nnz, @(x) find(x > 1000), @(x) find(x, 2), @(x) find(x, 1, 'last'), ...
           @(x) [isequal(x, x), isequal(x, x + 1), isequal(x, x(:)), isequal(x, 'a')]}
    same_as_octave (f{1}, {x});
  end
end

function norms ()
  for x = {[3, -4, 12], single([1; -2]), [1e200, 1e200], [1e-200, 0], [1, NaN], [1, Inf], [0, 0], ...
           [], 5, int8([1, 2])}
    same_as_octave (@norm, x, 'ulps', 4);
    for p = {1, 3, Inf, -Inf, 0, 'fro', 'inf'}
      same_as_octave (@norm, [x, p], 'host', 2, 'ulps', 16);
    end
  end
  for p = {1, Inf, 'fro'}
    same_as_octave (@norm, [{[1, -2, 3; 4, 5, -6]}, p], 'host', 2, 'ulps', 4);
  end
  fails_with ('2-norm of a matrix', @() norm (gpuArray (magic (3))));
end

function products ()
  a = reshape (1:12, 3, 4);
  for args = {{a, a'}, {a', a}, {1:3, a}, {a, (1:4)'}, {1:3, (1:3)'}, {(1:3)', 1:2}, {a, a}, ...
              {single(a), a'}, {a > 4, a' > 2}, {int8(a), a'}, {int8(a), 2.5}, ...
              {zeros(2, 0), zeros(0, 3)}, {[1, NaN; Inf, 0], [1, 0; 1, 1]}}
    same_as_octave (@mtimes, args{1});
    same_as_octave (@mtimes, args{1}, 'host', 1);
  end
  for n = [0, 1, 2, 5]
    same_as_octave (@(x) x ^ n, {magic(3)});
  end
end
