% arrayfun with anonymous functions and handles.
function test_arrayfun ()
  first_uses ();
  operators ();
  constants ();
  library ();
  captures ();
  inputs ();
  refusals ();
end

% The first use of an operation that can fail calls __brook__ from within __brook__.
function first_uses ()
  got = gather (arrayfun (@(x, a, b) log2 (x) * a + b, gpuArray (1), 3, [4, 5]));
  tally (isequal (got, [4, 5]), 'ordinary inputs of a new operation');
  fails_with ('sqrt: the result', @() arrayfun (@log10, abs (sqrt (gpuArray ([4, -1])))));
end

function operators ()
  [x, y] = meshgrid ([-2, -0, 0.5, 1, 3], [-1, 0, 2, 4]);
  exact = {@(x, y) x + y * 2 - x / y, @(x, y) x \ y .\ 3, @(x, y) -x ^ 2', @(x, y) y ^ -1 ^ 2, ...
           @(x, y) ! x == y, @(x, y) x < y < 1, @(x, y) x | y & 0, @(x, y) x && y || ! y, ...
           @(x, y) x.' - -y', @(x, y) x != y, @(x, y) x * 0.1 + y, @(x, y) 1 ./ x + 1.e1 + .5d1, ...
           @(x, y) x > 0 && sqrt (x) > 1, @(x, y) +(x > y), @(x, y) 1_000 * x(1, end), ...
           @(x, y) merge (x > y, x, -x), @(x, y) plus (x, y, 1), @(~, y) y, @(x, y) 7, ...
           @(x, y) xor (x, y), @(x, y) mod (x, y) + rem (x, y), @(x, y) feval ('max', x, y), ...
           @(x, y) int8 (x * 100) + y / 4, @(x, y) cast (x, 'like', uint8 (y)), @mtimes};
  for f = exact
    same_arrayfun (f{1}, {x, y});
    same_arrayfun (f{1}, {single(x), y});
  end
  for type = {'logical', 'int8', 'uint16', 'int32', 'int64', 'single'}
    [a, b] = meshgrid (edge_values (type{1}));
    same_arrayfun (@(a, b) deal (a + b, a * b - a, a / b, -a, a >= b, min (a, b)), {a, b}, ...
                   'outputs', 6);
  end
  same_arrayfun (@(x) x || 1, {[1, NaN]});
  same_arrayfun (@(x) sqrt (x), {[4, -1]});
  same_arrayfun (@(x) x ^ 0.5, {[4, -1]});
end

function constants ()
  for f = {@(x) pi * x + e, @(x) Inf - x, @(x) NaN, @(x) -inf ('single'), @(x) eps, @(x) true, ...
           @(x) intmax ('int64') - x, @(x) intmin ('int64'), @(x) intmax ('uint64'), ...
           @(x) realmin / 4, @(x) realmax (class (x)), @(x) zeros (1, 'like', single (x)), ...
           @(x) isa (x, 'float') + isinteger (x), @(x) flintmax + 1e-320, @(x) -0}
    same_arrayfun (f{1}, {[1, 2]});
  end
  same_arrayfun (@eps, {[edge_values('double'); realmax]});
  same_arrayfun (@eps, {edge_values('single')});
end

function library ()
  x = [0.125, 0.5, 0.75];
  for f = {'sin', @exp, @log1p, @erf, @gamma, @sec, @coth, @deg2rad, @acot, @sind, @pow2, ...
           @realsqrt, @reallog, @cosd, @(x) any(x(:) > 0.2) + all(x), ...
           @(x) atan2 (x, 2) * hypot (x, 3), @(x) x ^ 3 + 2 ^ x}
    same_arrayfun (f{1}, {x}, 'ulps', 8);
  end
end

function captures ()
  x = [1, 2, 3];
  for k = {2, -0.5, single(3), int8(100), true}
    gain = k{1};
    same_arrayfun (@(x) gain * x, {x});
  end
  inner = @(t) t * gain + 1;
  twice = @(f, t) f (f (t));
  same_arrayfun (@(x) twice (inner, x) + twice (@abs, -x) + twice (@(t) t * x, 2), {x});
  sin = 4;
  kernel = 5;
  failure = 6;
  same_arrayfun (@(out) sin * out + kernel - failure, {x});
  same_arrayfun (@(x) local_function (x), {x});
  same_arrayfun (@local_function, {x});

  table = int16 (reshape (1:24, 2, 3, 4));
  for f = {@(i) table(i), @(i) table(2, i), @(i) table(1, i, end), @(i) table(end - i), ...
           @(i) table(end, end + 1 - i), @(i) table(table(i), 1), @(i) table(1, 2, i, 1), ...
           @(i) table(i - 1), @(i) table(i / 2), @(i) table(22 + i), @(i) table(uint8 (i)), ...
           @(i) numel (table) + size (table, 2) * length (table) - rows (table) / columns (table)}
    same_arrayfun (f{1}, {x});
  end
  nothing = [];
  same_arrayfun (@(i) isempty (nothing) || nothing(i), {x});
  same_arrayfun (@(i) nothing(i), {x});

  on_device = gpuArray (table);
  offset = gpuArray (5);
  got = gather (arrayfun (@(i) on_device(2, i) + offset, gpuArray (x)));
  tally (isequal (got, int16 ([7, 9, 11])), 'captured gpuArrays');
end

function y = local_function (x)
  y = x + 0.25;
end

function inputs ()
  f = @(a, b, c) a * 10 + b - c;
  got = gather (arrayfun (f, gpuArray ([1; 2]), [1, 2, 3], 0.5));
  tally (isequal (got, [1; 2] * 10 + [1, 2, 3] - 0.5), 'broadcasting');
  got = gather (arrayfun (f, 1, 2, gpuArray (3), 'UniformOutput', true));
  tally (isequal (got, 9), 'a gpuArray that comes last');
  same_arrayfun (f, repmat ({rand(2, 1, 2, 3, 2, 2)}, 1, 3));
  same_arrayfun (@sqrt, {zeros(0, 3)});
  fails_with ('nonconformant', @() arrayfun (@plus, gpuArray (1:2), 1:3));
  fails_with ('UniformOutput', @() arrayfun (@abs, gpuArray (1), 'UniformOutput', false));
  fails_with ('function handle', @() arrayfun ('x; exit', gpuArray (1)));
end

function refusals ()
  z = 1i;
  s.a = 1;
  v = 1:3;
  cases = {'complex', @(x) x * 2i; 'complex', @(x) x * i; 'captured complex double ''z''', @(x) z;
           'field', @(x) s.a; 'captured array', @(x) v * x; '''v'' is out of range', @(x) v(x + 3);
           'logical index', @(x) v(x > 0); ''':'' as an index', @(x) v(:); '[ ]', @(x) [x, x];
           'range', @(x) 1:x; '''fft'' is not', @(x) fft (x); '''absent'' is undefined', @(x) absent (x);
           'one element', @(x) zeros (x); 'string', @(x) x + 'a'; 'too many inputs', @() 1;
           '''y'' is used before', @(x, y) y; 'varargin', @(varargin) 1; 'in decimal', @(x) x + 0x77;
           'int16', @(x) int8 (x) + int16 (x); 'with 1 argument', @(x) max (x)};
  for row = cases'
    fails_with (row{1}, @() arrayfun (row{2}, gpuArray (1:2)));
  end
end
