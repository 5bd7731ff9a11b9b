function g = diff (g, varargin)
  [g, args] = split_arguments (g, varargin);
  type = class (diff (feval (g.type, zeros (0 * g.dims)), args{:}));
  order = [args{1:min (end, 1)}, 1](1);
  dim = chosen_dim (g, args(2:end));
  if (! all (g.dims) || order >= [g.dims, 1](dim))
    g = on_host ('diff', g, args{:});
    return;
  end
  g = converted (g, type);
  [later, earlier] = deal (repmat ({':'}, size (g.dims)));
  for i = 1:order
    later{dim} = 2:g.dims(dim);
    earlier{dim} = 1:g.dims(dim) - 1;
    g = indexed (g, later) - indexed (g, earlier);
  end
end
