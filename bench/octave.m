% Times gpuArray against plain Octave, transfers included:
%   octave-cli --path build/octave bench/octave.m [ELEMENTS]
% The sides take turns.  Each figure is the least of 5 rounds, after one that compiles.
count = str2double ([argv(); {'5e7'}]{1});
x = rand (count, 1);
sides = {@() sin(x) .* 2 + 1, @() gather(sin (gpuArray (x)) .* 2 + 1)};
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
printf ('sin (x) .* 2 + 1 on %g doubles: Octave %.3f s, gpuArray on %s %.3f s, %.2f times faster\n', ...
        count, best(1), gpuDevice ().Device, best(2), best(1) / best(2));
