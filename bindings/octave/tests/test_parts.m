% Sizes, rearranging, joining, indexing and indexed assignment.
function test_parts (is_thorough = false)
  warning ('off', 'Octave:logical-conversion', 'local');
  sizes = {[1, 5], [3, 4]};
  if (is_thorough)
    sizes = [sizes, {[1, 1], [5, 1], [3, 2, 2], [1, 1, 4], [2, 2, 2, 2, 2], [0, 0], [0, 3]}];
  end
  for dims = sizes
    x = reshape (1:prod (dims{1}), dims{1});
    sizes_and_shapes (x);
    indexing (x);
  end
  classes = {'double', 'single', 'logical', 'int8', 'uint64'};
  for a = classes
    for b = classes
      args = {cast([1, 0, 300], a{1}), cast([-2.5, 0, 1e3], b{1})};
      same_as_octave (@(x, y) [x; y], args);
      same_as_octave (@(x, y) assign (x, {2:3}, y([3, 1])), args);
    end
    same_as_octave (@(x) [x([3, 1]), x(end:-1:1), x(x > 0), repmat(x, 1, 2)]', args(1));
  end
  for pair = {{ones(2, 3), ones(3, 2)}, {ones(2, 3), []}, {zeros(1, 0), 1:2}, {zeros(0, 3), 1:3}}
    for f = {@horzcat, @vertcat, @(x, y) cat(3, x, y)}
      same_as_octave (f{1}, pair{1}, 'host', 2);
    end
  end
  same_as_octave (@(i) (10:10:50)(i), {[2, 4]});
  same_as_octave (@(i) magic (3)(i > 4), {magic(3)});
  same_as_octave (@assign_to_nothing, {1:2});
end

function sizes_and_shapes (x)
  for f = {@size, @numel, @ndims, @length, @rows, @columns, @isempty, @isscalar, @isvector, @isrow, ...
           @iscolumn, @ismatrix, @issquare, @isnumeric, @isreal, @isfloat, @islogical, ...
           @(x) size(x, 2), @(x) size(x, 9), @(x) size(x, [1, 3]), @(x) size(x, 0), ...
           @(x) size_equal(x, ones (3, 4)), @transpose, @squeeze, @vec, @(x) reshape(x, [], 1), ...
           @(x) reshape(x, 2, []), @(x) reshape(x, [2, 6]), @(x) reshape(x, 1, 1, []), ...
           @(x) permute(x, [2, 1, 3]), @(x) permute(x, [5, 3, 1, 4, 2]), ...
           @(x) ipermute(x, [2, 3, 1, 4, 5]), @(x) permute(x, [1, 1]), @(x) repmat(x, 2), ...
           @(x) repmat(x, [1, 2, 3]), @(x) repmat(x, 0, 2), @(x) [x, x + 1], @(x) [x; -x; x], ...
           @(x) cat(3, x, 2 * x), @(x) cat(6, x, -x), @fliplr, @flipud, @(x) circshift(x, 1), ...
           @(x) x(end), @(x) x(end, 1), @(x) x(1, end), @(x) x(:, end, end), ...
           @(x) x(:)(2:end), @(x) x(x > 2), @(x) x(x > 99), @(x) assign(x, {x > 2}, 0), ...
           @(x) assign(x, {x > 2}, -x(x > 2)), @(x) x{1}}
    same_as_octave (f{1}, {x});
  end
  same_as_octave (@size, {x}, 'outputs', 2);
  same_as_octave (@size, {x}, 'outputs', 4);
end

function indexing (x)
  subscripts = {{':'}, {1}, {2:3}, {4:-2:1}, {[3; 1; 1]}, {[1, 2; 2, 1]}, {[]}, {zeros(1, 0)}, ...
                {true}, {false}, {logical([1, 0, 1])}, {[true, false(1, 40)]}, {int8([2, 1])}, ...
                {40}, {0}, {[1, 1.5]}, {[1, NaN]}, {':', 1}, {1, ':'}, {':', ':'}, {2:3, [2, 1]}, ...
                {3:-1:1, 1:2}, {logical([0, 1]), ':'}, {[], ':'}, {4, 5}, {1, -1}, {1, 1, ':'}, ...
                {':', 2, 2}, {':', 1, [2, 1], ':', 2}};
  for s = subscripts
    s = s{1};
    ordinary = 1 + find (cellfun ('ischar', s));
    same_as_octave (@(x, varargin) x(varargin{:}), [{x}, s], 'host', 2:6);
    same_as_octave (@(x, varargin) x(varargin{:}), [{x}, s], 'host', ordinary);
    same_as_octave (@(x) assign (x, s, -1), {x});
    if (! isempty (x) || numel (s) < 3)  % Octave 7's own answer varies from run to run.
      same_as_octave (@(x) assign (x, s, [7, 8]), {x});
    end
    same_as_octave (@(x, varargin) replace (x, varargin), [{x}, s], 'host', ordinary);
    same_as_octave (@(x) remove (x, s), {x});
  end
end

function x = assign (x, s, values)
  x(s{:}) = values;
end

function x = replace (x, s)
  part = x(s{:});
  x(s{:}) = reshape (-(1:numel (part)), size (part)) + 0 * part;
end

function x = remove (x, s)
  x(s{:}) = [];
end

function y = assign_to_nothing (x)
  y(2:3) = x;
end
