% The statements of NAME where it is computed in floating point: in single if that is the class of
% the result, and else in double.
function text = floating_text (name, types, result, exponent)
  if (strcmp (result, 'logical') && isscalar (types) && strcmp (types, 'single'))
    result = 'single';
  end
  type = merge (strcmp (result, 'single'), 'float', 'double');
  [value, complex_if] = formula (name, exponent);
  text = [type, ' x = a', merge(isscalar (types), ';', ', y = b;')];
  if (any (value == ';'))
    text = [text, value];
  else
    text = [text, 'r = ', value, ';'];
  end
  text = strrep (strrep (text, 'REAL', type), 'EPS', upper ([type(1), merge(type(1) == 'f', ...
                 'lt', 'bl'), '_epsilon']));
  if (! isempty (complex_if))
    message = [name, ': the result is complex, which is not supported for gpuArray'];
    text = [text, fault_text(complex_if, message)];
  end
end

% An expression of x and y or else statements, and when the result would be complex.
function [value, complex_if] = formula (name, exponent)
  value = [name, '(x)'];
  complex_if = '';
  switch (name)
    case 'plus', value = 'x + y';
    case 'minus', value = 'x - y';
    case 'times', value = 'x * y';
    case 'rdivide', value = 'x / y';
    case 'ldivide', value = 'y / x';
    case 'uminus', value = '-x';
    case {'uplus', 'real', 'conj'}, value = 'x';
    case 'imag', value = '0';
    case 'fix', value = 'trunc(x)';
    case 'sign', value = 'x > 0 ? 1 : x < 0 ? -1 : x == 0 ? 0 : x';
    case 'min', value = 'isnan(y) | x <= y ? x : y';
    case 'max', value = 'isnan(y) | x >= y ? x : y';
    case {'atan2', 'hypot'}, value = [name, '(x, y)'];
    case 'mod', value = remainder ('floor', 'y', 'x');
    case 'rem', value = remainder ('trunc', 'x', 'NAN');
    case 'power', [value, complex_if] = raised (exponent);
    case {'sqrt', 'log', 'log2', 'log10'}, complex_if = 'x < 0';
    case 'log1p', complex_if = 'x < -1';
    case {'asin', 'acos', 'atanh'}, complex_if = 'fabs(x) > 1';
    case 'acosh', complex_if = 'x < 1';
    case 'gamma', value = 'x < 0 & x == floor(x) ? INFINITY : tgamma(x)';
    case {'lgamma', 'gammaln'}
      value = 'lgamma(x)';
      complex_if = 'x == 0 ? signbit(x) : x != floor(x) & fmod(floor(x), 2) == -1';
    case {'arg', 'angle'}, value = 'isnan(x) ? 0 : atan2((REAL)0, x)';
  end
end

% As in Octave, a quotient within rounding of a whole number leaves nothing of a fraction y.
function text = remainder (rounding, sign, for_zero)
  text = ['REAL q = x / y, n = round(q), multiple = y * ', rounding, '(q);', ...
          'r = round(y) != y & fabs((q - n) / n) < EPS ? 0 : x - multiple;', ...
          'if (x != y) r = copysign(r, ', sign, ');', ...
          'if (y == 0) r = ', for_zero, ';'];
end

function [value, complex_if] = raised (exponent)
  complex_if = merge (isempty (exponent), 'x < 0 & !(y == floor(y) & fabs(y) < 0x1p31)', '');
  switch (exponent)
    case 'square', value = 'x * x';
    case 'cube', value = 'x * x * x';
    case 'inverse', value = '1 / x';
    otherwise
      % A device's pow may miss a whole number by an ulp.
      value = 'r = pow(x, y); if (x == floor(x) & y == floor(y) & y >= 0) r = rint(r);';
  end
end
