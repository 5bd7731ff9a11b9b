function g = subsasgn (g, s, values)
  if (! isscalar (s) || ! strcmp (s.type, '()') || isempty (s.subs))
    error ('gpuArray: only g(...) = values can assign to a part');
  end
  indices = s.subs;
  if (isobject (g) && (isempty (struct (g)) || numfields (struct (g)) == 0))
    g = [];  % The variable was not defined.
  elseif (isobject (g) && numel (struct (g)) > 1)
    % Octave's cellfun and arrayfun resize their first result as a struct, and then assign the rest.
    results = struct (g);
    g = repmat (device ('reshape', results(1).ref, [1, 1]), size (results));
  end
  g = gpuArray (g);
  if (isa (values, 'double') && isequal (size (values), [0, 0]))
    g = without (g, indices);
    return;
  elseif (! all (g.dims) || isempty (values))
    g = assigned_on_host (g, indices, values);
    return;
  end

  mixed = sample (g.type);
  mixed(1) = sample (nthargout (2, @operand, values))(1);
  g = converted (g, class (mixed));
  values = converted (values, g.type);
  if (isscalar (indices) && isscalar (values) && islogical (indices{1}) ...
      && size_equal (g, indices{1}))
    g = selected (indices{1}, values, g);
  else
    g = assigned (g, indices, values);
  end
end

function g = assigned (g, indices, values)
  count = numel (indices);
  extents = folded_size (g.dims, count);
  for i = 1:count
    s(i) = subscript (indices{i}, extents(i), i, count);
  end
  counts = [s.count];
  fits = isscalar (values) || (count == 1 && counts == numel (values)) ...
         || isequal (counts(counts != 1)(:), values.dims(values.dims != 1)(:));
  grows = any ([s.most] > extents);
  can_grow = count >= numel (g.dims) || (count == 1 && isvector (g));
  if (! fits || (grows && (! can_grow || ! all (counts))))
    g = assigned_on_host (g, indices, values);
    return;
  elseif (! all (counts))
    return;
  elseif (grows)
    extents = max (extents, [s.most]);
    g = grown (g, merge (count > 1, extents, merge (isrow (g), [1, extents], [extents, 1])));
  end

  dims = g.dims;
  g = resized (g, [extents, ones(1, count == 1)]);
  if (count <= 4 && ! any (cellfun ('isempty', {s.range})))
    ranges = [s.range];
    g = device ('with_slice', g.ref, values.ref, ranges{:});
  else
    lists = cell (1, count);
    for i = 1:count
      lists{i} = index_list (s(i), prod (extents(1:i-1)));
    end
    at = outer_sum (lists);
    g = device ('with_indices', g.ref, values.ref, at.ref);
  end
  g = resized (g, dims);
end

function g = grown (g, dims)
  for dim = find (dims != folded_size (g.dims, numel (dims)))
    added = folded_size (g.dims, numel (dims));
    added(dim) = dims(dim) - added(dim);
    g = cat (dim, g, filled (0, g.type, added));
  end
end

function g = assigned_on_host (g, indices, values)
  [x, values, indices{:}] = gather (g, values, indices{:});
  x(indices{:}) = values;
  g = gpuArray (x);
end

% Octave deletes from the positions, and those that are left are read.
function g = without (g, indices)
  [indices{:}] = gather (indices{:});
  left = reshape (1:prod (g.dims), g.dims);
  left(indices{:}) = [];
  g = resized (indexed (g, {left(:)}), size (left));
end
