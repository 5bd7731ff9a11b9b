function r = diag (g, varargin)
  [g, args] = split_arguments (g, varargin);
  if (! all (g.dims) || ! ismatrix (g) || numel (args) > 1)
    r = on_host ('diag', g, args{:});
    return;
  end
  [~] = diag (sample ('double'), args{:});
  k = double ([args, {0}]{1});
  if (isvector (g))
    dims = numel (g) + abs ([k, k]);
    at = struct ('type', '()', 'subs', {{diagonal(dims, k)}});
    r = subsasgn (filled (0, g.type, dims), at, g);
  else
    r = as_column (indexed (g, {diagonal(g.dims, k)}));
  end
end

function indices = diagonal (dims, k)
  skipped = max ([-k, k], 0);
  first = 1 + skipped(1) + skipped(2) * dims(1);
  indices = first:dims(1) + 1:first + (min (dims - skipped) - 1) * (dims(1) + 1);
end
