function [r, index] = sort (g, varargin)
  [g, args] = split_arguments (g, varargin);
  if (! all (g.dims))
    [r, index] = on_host ('sort', g, args{:});
    return;
  end
  [~] = sort (0, args{:});
  dim = chosen_dim (g, args(! cellfun ('isclass', args, 'char')));
  order = merge (any (strcmpi (args, 'descend')), 'descend', 'ascend');
  r = device ('along', ['sort_', order], g.ref, dim);
  if (nargout > 1)
    index = double (device ('along', ['argsort_', order], g.ref, dim)) + 1;
  end
end
