function [i, j, v] = find (g, varargin)
  [g, args] = split_arguments (g, varargin);
  if (prod (g.dims) <= 1)
    [results{1:max (nargout, 1)}] = on_host ('find', g, args{:});
    [i, j, v] = deal (results{min (1:3, end)});
    return;
  end
  [~] = find (0, args{:});
  at = device ('nonzero', g.ref);
  count = at.dims(1);
  if (! isempty (args) && args{1} < count)
    first = any (strcmp (args, 'last')) * (count - args{1});
    count = double (args{1});
    at = device ('slice', at.ref, double (first), 1, count);
  end
  at = resized (at, merge (isrow (g), [1, count], [count, 1]));
  i = double (at) + 1;
  if (nargout > 2)
    v = indexed (g, {i});
  end
  if (nargout > 1)
    j = floor (double (at) ./ g.dims(1)) + 1;
    i = i - (j - 1) .* g.dims(1);
  end
end
