function [y, n] = f (x, varargin)
  %{
  comment
  %}
  y = 0x1F + [x, 2]' .^ -1e3; n = @(t) t(end, :);
  for k = 1:2:9, if x > k && ~y, break; elseif x, y += 1; else, continue; end, end
  switch x, case {1, 'a'}, y = "b\n"; otherwise, do, y--; until y < 0, end
  while x, [~, n] = g (x); return; endwhile
end
