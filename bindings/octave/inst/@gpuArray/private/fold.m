% Sums, products, any and all, along a dimension.
function r = fold (name, g, varargin)
  [g, args] = split_arguments (g, varargin);
  type = class (feval (name, sample (g.type), args{:}));
  is_logic = any (strcmp (name, {'any', 'all'}));
  % A 'native' sum saturates at each step, so its order matters.
  if (! all (g.dims) || ! (is_logic || isfloat (sample (type))))
    r = on_host (name, g, args{:});
    return;
  end
  dim = chosen_dim (g, args(! cellfun ('isclass', args, 'char')));
  if (! is_logic)
    g = converted (g, type);
  elseif (strcmp (name, 'any') && isfloat (g))
    g = abs (g) > 0;  % Octave's any passes over a NaN.
  end
  if (strcmp (name, 'sumsq'))
    g = g .* g;
    name = 'sum';
  end
  r = device ('along', name, g.ref, dim);
  if (strcmp (name, 'sum'))
    r = r + 0;  % Octave starts from 0, so no sum is -0.
  end
end
