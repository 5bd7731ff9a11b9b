% Programs as MATLAB's users write them, and Octave's function files on gpuArrays.
function test_idioms ()
  making ();
  programs ();
  matrices ();
  elements ();
  lacking ();
end

function making ()
  for name = {'zeros', 'ones', 'eye', 'rand', 'randn', 'Inf', 'NaN'}
    made = feval (name{1}, 2, 3, 'single', 'gpuArray');
    tally (isgpuarray (made) && isaUnderlying (made, 'single') && isequal (size (made), [2, 3]) ...
           && isa (feval (name{1}, 2, 'single'), 'single'), '%s with a class name', name{1});
  end
  tally (isgpuarray (randi (9, 2, 'int8', 'gpuArray')) && isa (randi (9, 2), 'double'), 'randi');
  gpurng (7);
  first = rand (1, 3, 'gpuArray');
  gpurng (7);
  tally (canUseGPU () && isequal (rand (1, 3, 'gpuArray'), first), 'gpurng');

  pkg unload brook;
  fails_with ('invalid data type', @() zeros (2, 'gpuArray'));
  pkg load brook;
  tally (isgpuarray (true (2, 'gpuArray')), 'loading again');
end

function count = mandelbrot (x, y)
  [cr, ci] = meshgrid (x, y);
  count = zeros (size (cr), 'like', cr);
  [zr, zi] = deal (cr, ci);
  for n = 1:5
    [zr, zi] = deal (zr .^ 2 - zi .^ 2 + cr, 2 * zr .* zi + ci);
    count = count + (hypot (zr, zi) <= 2);
  end
end

function u = heat (u)
  while (max (u(:)) > 3)
    u(2:end-1, 2:end-1) = (u(1:end-2, 2:end-1) + u(3:end, 2:end-1) + u(2:end-1, 1:end-2) ...
                           + u(2:end-1, 3:end)) / 4;
  end
end

function x = conjugate_gradients (a, b)
  x = zeros (size (b), 'like', b);
  [r, p] = deal (b);
  while (norm (r) > 1e-10)
    old = r' * r;
    step = old / dot (p, a * p);
    x += step * p;
    r -= step * (a * p);
    p = r + (r' * r) / old * p;
  end
end

function nearest = nearest_centres (points, centres)
  [~, nearest] = min (sum (points .^ 2, 2) - 2 * points * centres' + sum (centres .^ 2, 2)', [], 2);
end

function programs ()
  same_as_octave (@mandelbrot, {single(-2:0.5:1), single(-1:0.5:1)});
  same_as_octave (@heat, {blkdiag(0, 9 * ones (3), 0)});
  same_as_octave (@conjugate_gradients, {[4, 1, 0; 1, 3, 1; 0, 1, 2], [1; 2; 3]}, 'ulps', 1000);
  same_as_octave (@nearest_centres, {magic(4), [16, 2, 3, 12; 5, 10, 10, 9]});
  same_as_octave (@(x) arrayfun (@(k) x(k) * 2, [1, 2; 3, 1]), {single(4:6)});
  same_as_octave (@(x) cellfun (@sum, {x, x + 1}), {4:6});
  same_as_octave (@(n) repmat ('a', 1, n), {3});
  fails_with ('found 4', @() error ('found %d', gpuArray (4)));
end

function matrices ()
  for x = {single(magic (4)(:, 1:3)), [3, NaN, 1], int8([5; 1]), true(2), 7, [], ones(2, 2, 2)}
    for f = {@tril, @(x) triu(x, 1), @diag, @(x) diag(x, -1), @(x) diag(x, 2), @(x) diag(x, 9), ...
             @median, @(x) median(x, 2), @(x) kron(x, [1, 2; 3, 4]), @sizeof, ...
             @(x) merge(x > 2, x, x(end:-1:1)(1)), @(x) polyval([1, 2, 3], double (x))}
      same_as_octave (f{1}, x);
    end
  end
  for f = {@trace, @cov, @(x) linspace(x(1), x(2), 3), @(x) sub2ind([9, 9], x, x)}
    same_as_octave (f{1}, {single(magic (3))}, 'ulps', 4);
  end
end

function elements ()
  for type = {'double', 'single'}
    for f = {@signbit, @angle, @eps}
      same_as_octave (f{1}, {edge_values(type{1})});
    end
    same_as_octave (@sinc, {cast([0, 0.5], type{1})}, 'ulps', 4);
    x = cast ([0; 1; 6; 255; flintmax(type{1}) - 1], type{1});
    same_as_octave (@(a, b) [bitand(a, b), bitor(a, b), bitxor(a, b), bitand(a, 3)], {x, flipud(x)});
    same_as_octave (@bitshift, {repmat(x, 1, 5), repmat([-9, -1, 0, 1, 20], 5, 1)});
  end
  for type = {'int8', 'uint8', 'int32', 'uint32', 'uint64'}
    for n = [-7, 0, 1, 7]
      same_as_octave (@bitshift, {edge_values(type{1}), n}, 'host', 2);
    end
  end
  same_as_octave (@bitxor, {[true, false], [true, true]});
  same_arrayfun (@(x) bitxor (x, bitshift (x, 13)), {uint32([1, 4e9])});
end

function lacking ()
  g = gpuArray ([4, -1]);
  fails_with ('a vector of dimensions', @() sum (g, [1, 2]));
  fails_with ('negative', @() bitand (g, 1));
  fails_with ('integers', @() bitshift (abs (g), 0.5));
  fails_with ('interp1: not supported', @() interp1 (1:5, 1:5, g));
end
