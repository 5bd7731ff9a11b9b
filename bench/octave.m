% Times gpuArray against plain Octave, transfers included:
%   octave-cli bench/octave.m [ELEMENTS]
% The package is installed, or on the path.
% The sides take turns.  Each figure is the least of 5 rounds, after one that compiles.
% arrayfun gets a hundredth of the elements, since Octave's own calls the function for each.
1;

function y = branch (x)
  if (x < 0.5)
    y = sqrt (x) * 2;
  else
    y = x * x + 1;
  end
end

function compare (name, f, count)
  x = rand (count, 1);
  sides = {@() f(x), @() gather(f (gpuArray (x)))};
  seconds = zeros (6, 2);
  for turn = 1:rows (seconds)
    results = cell (1, 2);
    for side = 1:2
      start = tic ();
      results{side} = sides{side} ();
      seconds(turn, side) = toc (start);
    end
  end
  assert (max (abs (results{1} - results{2})) < 1e-14);
  best = min (seconds(2:end, :));
  printf ('%s on %g doubles: Octave %.3g s, gpuArray on %s %.3g s, %.2f times faster\n', ...
          name, count, best(1), gpuDevice ().Device, best(2), best(1) / best(2));
end

if (! exist ('gpuDevice'))
  pkg load brook;
end
count = str2double ([argv(); {'5e7'}]{1});
compare ('sin (x) .* 2 + 1', @(x) sin (x) .* 2 + 1, count);
compare ('arrayfun with a branch', @(x) arrayfun (@branch, x), ceil (count / 100));
