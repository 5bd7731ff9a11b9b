% arrayfun with seeded random function files.  Their operations are exact, so every bit must agree.
function test_arrayfun_random (seeds = 1:25)
  warning ('off', 'Octave:possible-matlab-short-circuit-operator', 'local');
  with_files (@() arrayfun (@try_seed, seeds));
end

function try_seed (seed)
  rand ('state', seed);
  name = sprintf ('random%d', seed);
  f = write_function (name, ['function [d, s, n, b] = ', name, ' (x, y)'], ...
                      'd = x; s = single (y); n = int16 (x * 9); b = x > y;', block (3, false));
  [x, y] = meshgrid ([-7, -0.3, 0, 1, 2.5, 1e3, NaN], [-2, 0, 0.1, 3, Inf]);
  same_arrayfun (f, {x, y}, 'outputs', 4);
end

function text = pick (varargin)
  text = varargin{randi (nargin)};
end

% Fills each hole of the template: D a double, S a single, N an int16 and B a logical.
function text = fill (template, depth)
  text = '';
  for c = template
    if (any (c == 'DSNB'))
      c = fill (form (c, depth), depth - 1);
    end
    text = [text, c];
  end
end

function template = form (hole, depth)
  leaves = struct ('D', {{'d', 'x', 'y', '2', '0.1', 'pi'}}, 'S', {{'s', 'single (3)'}}, ...
                   'N', {{'n', 'int16 (300)'}}, 'B', {{'b', '(d < y)', '(x >= 1)'}});
  inner = struct ('D', {{'D + D', 'D - D', 'D * D', 'D / D', '(D)', '-(D)', 'abs (D)', '(D)''', ...
                         'floor (D)', 'min (D, D)', 'double (S)', 'double (N)', 'D * B'}}, ...
                  'S', {{'S + D', 'D * S', 'S - S', '(S) ./ (D)', 'single (N)', 'round (S)'}}, ...
                  'N', {{'N + D', 'N * N', '(N) / (D)', 'int16 (S)', 'mod (N, 7)', 'max (N, N)'}}, ...
                  'B', {{'(D < D)', '(S >= D)', '(N != D)', '(B && B || B)', '(B | B & B)', '! B', ...
                         'isnan (D)', '(D == D | B)'}});
  choices = merge (depth > 0 && rand () < 0.8, inner, leaves);
  template = pick (choices.(hole){:});
end

function text = block (depth, in_loop)
  text = '';
  for i = 1:randi (3) + (depth == 3)
    text = [text, statement(depth, in_loop), "\n"];
  end
end

function text = statement (depth, in_loop)
  if (depth == 0 || rand () < 0.35)
    jump = merge (in_loop, pick ('break', 'continue', 'return'), 'return');
    text = fill (pick ('d = D;', 's = S;', 'n = N;', 'b = B;', 'd += D;', 's *= D;', 'n--;', ...
                       'x = D;', ['if B && B, ', jump, '; end']), 2);
    return;
  end
  templates = {"if B\n@end", "if B\n@elseif B\n@else\n@end", ...
               "switch mod (N, 4)\ncase 0\n@case {1, 3}\n@otherwise\n@end", ...
               "for k# = min (max (D, -1), 2):0.7:2\nd += k#;\n@end", ...
               "k# = 0;\nwhile k# < 3 && B\nk#++;\n@end", "k# = 0;\ndo\nk#++;\n@until k# > 2 || B"};
  chosen = randi (numel (templates));
  text = '';
  for c = strrep (fill (templates{chosen}, 2), '#', num2str (depth))
    if (c == '@')
      c = block (depth - 1, in_loop || chosen > 3);
    end
    text = [text, c];
  end
end
