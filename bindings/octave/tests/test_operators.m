% Element-wise operations, over classes, edge values and shapes.
function test_operators ()
  classes = {'double', 'single', 'logical', 'int8', 'uint8', 'int16', 'uint16', 'int32', ...
             'uint32', 'int64', 'uint64'};
  functions_of_one (classes);
  functions_of_two (classes);
  powers ();
  broadcasting ();
end

function functions_of_one (classes)
  exact = [classes, {'uminus', 'uplus', 'not', 'abs', 'sign', 'floor', 'ceil', 'round', 'fix', ...
                     'real', 'imag', 'conj', 'isnan', 'isinf', 'isfinite'}];
  inexact = {'sqrt', 'cbrt', 'exp', 'expm1', 'log', 'log2', 'log10', 'log1p', 'erf', 'erfc', ...
             'gamma', 'gammaln', 'sin', 'cos', 'tan', 'asin', 'acos', 'atan', 'sinh', 'cosh', ...
             'tanh', 'asinh', 'acosh', 'atanh'};
  for type = classes
    x = edge_values (type{1});
    for name = exact
      same_as_octave (str2func (name{1}), {x});
    end
    same_as_octave (@(x) {!x, logical(x)}{2}, {x(! isnan (x))});
  end
  for type = {'double', 'single', 'logical', 'int16'}
    x = edge_values (type{1});
    for name = inexact
      for part = {x, x(! (x < 0)), x(! (abs (x) > 1)), x(! (x < 1))}
        same_as_octave (str2func (name{1}), part, 'ulps', 12);
      end
    end
  end
end

function functions_of_two (classes)
  pairs = [classes; classes];
  pairs = [pairs, [classes(2:end); repmat({'double'}, 1, 10)], ...
           {'double', 'double', 'double', 'single', 'logical', 'int8', 'int64', 'uint8';
            'single', 'int16', 'int64', 'int32', 'uint8', 'int16', 'uint64', 'single'}];
  for pair = pairs
    [a, b] = ndgrid_of (edge_values (pair{1}), edge_values (pair{2}));
    for f = {@plus, @minus, @times, @rdivide, @ldivide}
      if (any (strfind ([pair{:}], '64')) && (isfloat (a) || isfloat (b)))
        % Octave 7 is inexact when it adds a double beyond the range, or subtracts the least int64.
        within = ! (isfloat (a) & abs (a) >= 2^63) & ! (isfloat (b) & abs (b) >= 2^63) ...
                 & ! (isfloat (a) & b == intmin ('int64'));
        same_as_octave (f{1}, {a(within), b(within)}, 'may_lack', true);
        sure = (a == fix (a) & b == fix (b)) | (abs (a) < 8 & abs (b) < 8 & a != 0.1 & b != 0.1 ...
                                                & a != 0.3 & b != 0.3);
        sure &= within;
        same_as_octave (f{1}, {a(sure), b(sure)});
      else
        same_as_octave (f{1}, {a, b});
      end
    end
    % Octave itself traps on the remainder of the least integer by -1.
    traps = (isinteger (a) || isinteger (b)) & round (double (b)) == -1;
    for f = {@mod, @rem}
      same_as_octave (f{1}, {a(! traps), b(! traps)});
    end
    for f = {@min, @max, @eq, @ne, @and}
      same_as_octave (f{1}, {a, b});
    end
    % Octave 7 misorders a 64-bit integer and the power of two at the end of its range.
    ordered = ! (double (a) == double (b) & abs (double (a)) >= 2^63 & isfloat (a) != isfloat (b));
    for f = {@lt, @le, @gt, @ge}
      same_as_octave (f{1}, {a(ordered), b(ordered)});
    end
    numbers = ! isnan (a) & ! isnan (b);
    for f = {@and, @or, @xor}
      same_as_octave (f{1}, {a(numbers), b(numbers)});
    end
    if (isfloat (a) && isfloat (b))
      same_as_octave (@atan2, {a, b}, 'ulps', 4);
      same_as_octave (@hypot, {a, b}, 'ulps', 4);
    elseif (strcmp (pair{:}) && isinteger (a))
      same_as_octave (@(a, b) [bitand(a, b), bitor(a, b), bitxor(a, b)], {a, b});
    end
  end
end

function [a, b] = ndgrid_of (a, b)
  [a, b] = deal (repmat (a, 1, numel (b)), repmat (b', numel (a), 1));
end

function powers ()
  for type = {'double', 'single', 'int8', 'uint16', 'int32', 'int64', 'uint64'}
    x = edge_values (type{1});
    for y = [0, 1, 2, 3, -1, -2, 5, 0.5]
      lacks = any (strfind (type{1}, '64')) && y == 0.5;
      same_as_octave (@power, {x, y}, 'host', 2, 'ulps', 8, 'may_lack', lacks);
    end
    [a, b] = ndgrid_of (x, cast ([0; 1; 2; 7; -1; -2; 40], type{1}));
    same_as_octave (@power, {a, b}, 'ulps', 8);
    same_as_octave (@power, {2, x}, 'host', 1, 'ulps', 8);
  end
  same_as_octave (@(x) 10 .^ x, {0:15});
  same_as_octave (@power, {[4, -8], [0.5, 2]});
  same_as_octave (@power, {[4, -8], [2, 0.5]});
end

function broadcasting ()
  sizes = {[1, 1], [1, 3], [2, 1], [2, 3], [0, 0], [0, 3], [1, 0], [2, 1, 2], [1, 3, 1, 2], ...
           [2, 3, 2, 2, 2], [1, 1, 1, 1, 1, 2]};
  for a = sizes
    for b = sizes
      args = {reshape(1:prod (a{1}), a{1}), reshape(1:prod (b{1}), b{1}) / 4};
      same_as_octave (@minus, args, 'may_lack', numel (a{1}) > 4 || numel (b{1}) > 4);
    end
    same_as_octave (@minus, {args{1}, args{1} / 2}, 'host', 1);
    same_as_octave (@(x) 3 - x / 2 + 2 \ x + x * single (2) + true + 'a', args(1));
  end
  same_as_octave (@plus, {1:3, [1; 2], 2});
  same_as_octave (@(x) bsxfun (@times, x, x'), {1:3});
end
