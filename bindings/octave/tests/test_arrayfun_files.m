% arrayfun with function files and command-line functions.
function test_arrayfun_files ()
  warning ('off', 'Octave:possible-matlab-short-circuit-operator', 'local');
  warning ('off', 'Octave:deprecated-syntax', 'local');
  for part = {@statements, @ranges, @calls, @spellings, @edits, @errors, @limits}
    with_files (part{1});
  end
end

% A function of x whose body starts on line 2.
function f = body (varargin)
  persistent count = 0;
  name = sprintf ('body%d', ++count);
  f = write_function (name, ['function y = ', name, ' (x)'], varargin{:}, 'end');
end

function statements ()
  for text = {'if x < 0, y = -1; elseif x == 0, y = 5; elseif x < 3, y = x; else y = 9; end', ...
              'if x > 0, y = 1; elseif x <= 0, y = 2; endif', ...
              'y = 0; while x > 1, if mod (x, 2), x = 3 * x + 1; else x /= 2; end, y++; end', ...
              'y = 0; do ++y; if y == 2, continue; end, x -= 2; until x < 0 || y == 2', ...
              'switch x, case {1 -2, 3}, y = 1; case 2 + 5, y = 2; otherwise, y = x; endswitch', ...
              'y = 0; for k = 1:5, switch k, case x, break; case 2, continue; end, y += k; end', ...
              'for i = 1:4, for j = 1:i, y = i * 10 + j; if i + j > x, return; end, end, end', ...
              'y = 0; while true, y += 1; if y > x, break, end, end', ...
              'y = 0; for k = 1:4, if k > 1, y += last * x; end, last = k; k = 0; end', ...
              'y = x; y = single (y); y ^= 2; y = int8 (y); y--; y *= 3;', ...
              'if x > 0, t = 1; y = t; else t = true; y = +t; end', ...
              'y = 0; if x < 0 | sqrt (x) > 1, y = 1; end', ...
              'e = e * x; max = max (e, 2); y = max ** 2;', ...
              '[x, y] = deal (1, x); [x y] = deal (y, x); [~, y] = deal (y, x - y);', ...
              'y = single (x); y(x > 2) = 0.1; n = int8 (x); n(x < 0) = 1e3; y *= n;', ...
              'g = @(t) t + x; x = 100; y = g (x);', ...
              'y = 0xFF - x + 0b11; y = double (y) + double (0x80s8) + double (0x00100);', ...
              'if x > 5, error (''my:id'', ''too large''); end, y = x;', ...
              'for k = 1:x, end, y = k * 2;', 'if x / x, y = 1; else y = 2; end'}
    same_arrayfun (body (text{1}), {[-2, 0, 1, 2, 3, 7, 27]});
  end
end

function ranges ()
  f = write_function ('walk', 'function [n, total, last] = walk (a, s, b)', ...
                      'n = total_of_none (); total = 0; last = 0;', ...
                      'for (k = a:s:b) n++; last = double (k); total += last; end', ...
                      'function z = total_of_none', 'z = 0;');
  [a, s, b] = ndgrid ([0, -0, 0.1, 1, -1.8, NaN], [0.1, -0.3, 1, 0, 1 / 3, Inf], ...
                      [0, 0.3, 0.7, 1, -2.1, 1.9, 3 - eps(3)]);
  same_arrayfun (f, {a, s, b}, 'outputs', 3);
  same_arrayfun (f, {single(a), s, b}, 'outputs', 3);
  same_arrayfun (f, {uint8([1, 9, 250]), [2, -3, 4], [6, 0, 255]}, 'outputs', 3);
  same_arrayfun (f, {int8(1), 1, 2.5});
end

function calls ()
  write_function ('newton', 'function [x, steps] = newton (f, x, limit)', ...
                  'if nargin < 3, limit = 20; end', 'if nargin < 2, print_usage (); end', ...
                  'for steps = 1:limit, x -= f (x) / slope (f, x); end', 'end', ...
                  'function d = slope (f, x)', 'd = (f (x + 0.5) - f (x - 0.5));', 'end');
  same_arrayfun (@(a) newton (@(x) x * x - a, a), {[2, 9]}, 'outputs', 2);

  mkdir ('private');
  write_function ('private/hidden', 'function y = hidden (x)', 'y = x * 3;');
  write_function ('sample', 'function y = sample (x)', 'y = hidden (x) + cbrt (x);');
  warning ('off', 'Octave:shadowed-function', 'local');
  write_function ('cbrt', 'function y = cbrt (x)', 'y = x + 100;');
  same_arrayfun (@(x) sample (x), {1:3});

  write_function ('pick', 'function y = pick (t, how, i)', ...
                  'switch how, case ''first'', y = t(i); case {"last"}, y = t(end + 1 - i); end');
  table = [5, 6, 8];
  how = 'last';
  same_arrayfun (@(i) pick (table, how, i) * pick (table, 'first', i), {1:3});

  write_function ('host', 'function f = host ()', 'global g; try, s.a = {1}; catch, end', ...
                  'if false', 'puts $5', 'end', 'f = @(x) sample (x);', 'end', ...
                  'function y = sample (x)', 'y = -x;', 'end');
  same_arrayfun (host (), {1:3});

  eval ('function y = typed (x), y = 0.1; do y *= 2; until y > x, end');
  same_arrayfun ('typed', {1:3});
end

function spellings ()
  lines = {['% caf', char(233)], '%{', 'y = (', '  #{', '  #}', '%}', 'function y = NAME (x)', ...
           "\tif (x > 1 && ... it's", "\t    % alone", "\t    x < 3)\t# end", "\t\ty = max (x,", ...
           '   7);', "\telse y = x'; % '", "\tendif", 'endfunction', '', '%!test', '%! assert ([1'};
  forms = {'', "\n"; '', "\r\n"; char([239, 187, 191]), "\r\n"};
  for i = 1:rows (forms)
    name = sprintf ('saved%d', i);
    text = [forms{i, 1}, strrep(strjoin (lines, forms{i, 2}), 'NAME', name)];
    warning ('off', 'all', 'local');
    got = gather (arrayfun (write_function (name, text), gpuArray (1:3)));
    tally (isequal (got, [1, 7, 3]), 'a file saved in form %d', i);
  end
end

function edits ()
  f = write_function ('outer', 'function y = outer (x)', 'y = inner (x);');
  for gain = 2:3
    write_function ('inner', 'function y = inner (x)', sprintf ('y = %d * x;', gain));
    tally (gather (arrayfun (f, gpuArray (5))) == 5 * gain, 'an edit to a gain of %d', gain);
  end
end

function refused (message, varargin)
  f = body (varargin{:});
  fails_with (['/', func2str(f), '.m:', message], @() arrayfun (f, gpuArray ([1, -1])));
end

function errors ()
  refused ('4: the class of ''y'' depends on the path', 'y = 0;', 'for k = 1:3', ...
           'y += single (x); end');
  refused ('1: the class of ''y''', 'if x > 0, y = 1; else y = true; end');
  refused ('2: ''t'' is used before', 'y = t;', 't = 1;');
  refused ('3: ''t'' is used before', 'for k = 1:2', 't = t + 1; end', 'y = 1;');
  refused ('3: ''t'' is used before', 'if x > 0, t = 1; end', 'y = t;');
  refused ('1: the output ''y'' is never', 'x = 1;');
  refused ('3: sqrt: the result is complex', 'y = 1;', 'while y != 0, y = sqrt (x) - 1; end');
  refused ('2: "); 100%d', 'if x < 0, error (''"); 100%d'', x); end', 'y = 1;');
  refused ('2: only whole variables', 'y(2) = x;');
  refused ('2: ''persistent''', 'persistent y');
  refused ('2: ''for'' is supported only', 'for y = [1, 2], end');
  refused ('2: ''++''', 'y = 2 * (x++);');
  refused ('3: which array', 'if x > 0, g = @sin; else g = @cos; end', 'y = g (x);');
  refused ('3: nested functions', 'y = 1;', 'function nested (), end', 'y = 2;');
  f = write_function ('ping', 'function y = ping (x)', 'y = pong (x);', 'function y = pong (x)', ...
                      'y = 0; if x > 0, y = ping (x - 1); end');
  fails_with ('ping.m:4: recursion', @() arrayfun (f, gpuArray (1)));
end

function limits ()
  refused ('2: more than 64 levels', ['y = ', repmat('(', 1, 70), 'x', repmat(')', 1, 70), ';']);
  refused ('2: more than 64 levels', [repmat('if x, ', 1, 70), repmat('end, ', 1, 70)]);
  refused ('2: more than 1000 operations', ['y = x', repmat(' + x', 1, 1100), ';']);
  refused ('2: more than 256 variables', sprintf ('v%d = 1; ', 1:300));
  refused ('1: the text is longer', repmat ('%', 1, 2^20));
  doubling = sprintf ('function y = f%d (x), y = f%d (x) + f%d (x); end\n', [1:25; 2:26; 2:26]);
  f = write_function ('f1', doubling, 'function y = f26 (x), y = x; end');
  fails_with ('operands and operations', @() arrayfun (f, gpuArray (1)));
  same_arrayfun (body ('switch x', sprintf ('case %d, y = %d;', [1:300; 300:-1:1]), 'end'), {[1, 299]});
  same_arrayfun (body ('y = 0;', repmat ('if x > 1, y++; ', 1, 30), repmat ('end, ', 1, 30)), {1:2});
end
