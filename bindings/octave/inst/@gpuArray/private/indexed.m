% G(INDICES{:})
function r = indexed (g, indices)
  count = numel (indices);
  if (count == 0)
    r = g;
    return;
  end
  extents = folded_size (g.dims, count);
  for i = 1:count
    s(i) = subscript (indices{i}, extents(i), i, count);
  end
  i = find ([s.most] > extents, 1);
  if (! isempty (i))
    places = repmat ({'_'}, 1, count);
    places{i} = sprintf ('%d', s(i).most);
    error ('Octave:index-out-of-bounds', 'index (%s): out of bound %d (dimensions are %s)', ...
           strjoin (places, ','), extents(i), size_text (g.dims));
  end

  dims = [s.count];
  if (count == 1)
    dims = size_of_linear_part (g.dims, s);
  end
  r = resized (g, [extents, ones(1, count == 1)]);
  if (! all (dims))
    r = filled (0, g.type, dims);
  elseif (all ([s.is_colon]))
    % Only the size changes.
  elseif (count <= 4 && ! any (cellfun ('isempty', {s.range})))
    ranges = [s.range];
    r = device ('slice', r.ref, ranges{:});
  else
    for i = find (! [s.is_colon])
      list = index_list (s(i), 1);
      r = device ('take', r.ref, list.ref, i);
    end
  end
  r = resized (r, dims);
end

% A vector that is indexed by a vector keeps its direction.
function dims = size_of_linear_part (source, s)
  dims = s.dims;
  if (! s.is_colon && sum (source != 1) == 1 && sum (dims != 1) == 1)
    dims = source;
    dims(dims != 1) = s.count;
  end
end
