function [r, index] = sort (g, varargin)
  [g, args] = split_arguments (g, varargin);
  given = args(! cellfun ('isclass', args, 'char'));
  if (! all (g.dims) || any ([given{:}] > numel (g.dims)))
    [r, index] = on_host ('sort', g, args{:});
    return;
  end
  [~] = sort (zeros (0 * g.dims), args{:});
  dim = chosen_dim (g, given);
  order = merge (any (strcmpi (args, 'descend')), 'descend', 'ascend');
  r = device ('along', ['sort_', order], g.ref, dim);
  if (nargout > 1)
    index = double (device ('along', ['argsort_', order], g.ref, dim)) + 1;
  end
end
