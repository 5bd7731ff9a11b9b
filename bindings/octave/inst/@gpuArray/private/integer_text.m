% The statements of NAME where the result is of an integer class.
function text = integer_text (name, types, result)
  type = kernel_type (result);
  switch (name)
    case {'plus', 'minus', 'times', 'rdivide', 'ldivide', 'power'}
      if (any (strcmp (result, {'int64', 'uint64'})))
        text = wide_arithmetic (name, types, result);
      else
        text = ['double x = a, y = b; r = round(', in_double(name, types), ');'];
      end
      return;
    case {'uplus', 'real', 'conj', 'floor', 'ceil', 'round', 'fix'}, value = 'x';
    case 'imag', value = '0';
    case 'uminus', value = negated (result);
    case 'abs', value = ['x < 0 ? (', negated(result), ') : x'];
    case 'sign', value = '(x > 0) - (x < 0)';
    case {'min', 'max'}, value = [name, '(x, y)'];
    case 'rem', value = 'x % (y == 0 ? 1 : y)';
    case 'mod', value = 'y == 0 ? x : x % y + (x % y != 0 & (x < 0) != (y < 0) ? y : 0)';
    otherwise, unsupported (name, ['the class ', result]);
  end
  text = '';
  for i = 1:numel (types)
    text = [text, type, ' ', 'xy'(i), ' = ', conversion_text('ab'(i), types{i}, result), ';'];
  end
  text = [text, 'r = ', value, ';'];
end

function value = negated (result)
  value = merge (result(1) == 'u', '0', sprintf ('-max(x, (%s)-%d)', kernel_type (result), ...
                                                 intmax (result)));
end

function value = in_double (name, types)
  values = struct ('plus', 'x + y', 'minus', 'x - y', 'times', 'x * y', 'rdivide', 'x / y', ...
                   'ldivide', 'y / x', 'power', 'pow(x, y)');
  value = values.(name);
  if (strcmp (name, 'power') && strcmp (types{:}))
    value = 'y < 0 & fabs(x) != 1 ? 0 : pow(x, y)';
  end
end

% Doubles cannot hold these, so whole operands are computed as signs and magnitudes.  With a
% fraction Octave uses a long double, which a double can replace unless the result is near a tie.
function text = wide_arithmetic (name, types, result)
  is_floating = ismember (types, {'single', 'double'});
  if (is_floating(1) && strcmp (name, 'rdivide') || is_floating(2) && strcmp (name, 'ldivide'))
    text = ['double x = a, y = b; r = round(', in_double(name, types), ');'];
    return;
  end
  text = magnitudes_text (types);
  sum = ['rn = xm > ym ? xn : yn;', ...
         'rm = xn != yn ? max(xm, ym) - min(xm, ym) : xm + min(ym, ~xm);'];
  product = @(u, v) sprintf ('(%s != 0 && %s > UINT64_MAX / %s ? UINT64_MAX : %s * %s)', u, v, u, u, v);
  quotient = @(u, v) strrep (strrep ('rm = V == 0 ? -(ulong)(U != 0) : U / V + (U % V >= V - U % V);', ...
                                     'U', u), 'V', v);
  whole = 'x == floor(x) & y == floor(y)';
  switch (name)
    case 'plus', steps = sum;
    case 'minus', steps = ['yn = !yn;', sum];
    case 'times', steps = ['rm = ', product('xm', 'ym'), ';']; exact = 'fma(x, y, -d) == 0';
    case 'rdivide', steps = quotient ('xm', 'ym'); exact = 'fma(d, y, -x) == 0';
    case 'ldivide', steps = quotient ('ym', 'xm'); exact = 'fma(d, x, -y) == 0';
    case 'power'
      steps = ['rn = xn & ym % 2 == 1; rm = 1;', ...
               'for (; ym != 0; ym /= 2) {', ...
               'if (ym % 2 == 1) rm = ', product('rm', 'xm'), '; xm = ', product('xm', 'xm'), ';}'];
      whole = [whole, ' & y >= 0'];
      exact = 'y == -1';
  end
  is_sum = any (strcmp (name, {'plus', 'minus'}));
  if (is_sum)
    [whole, exact] = deal ('true');  % Octave rounds the other operand first, NaN to 0.
  end
  signed = 'rn ? (long)-min(rm, (ulong)1 << 63) : (long)min(rm, (ulong)INT64_MAX)';
  for i = find (is_floating)
    whole = [whole, ' & !(fabs(', 'xy'(i), ') >= 0x1p64)'];
  end
  unsure = ['fabs(d) < 0x1p65 & (fabs(d) > 0x1p48 | ', ...
            'fabs(fabs(d - trunc(d)) - 0.5) <= fabs(d) * 0x1p-49 & !(', exact, '))'];
  text = [text, 'if (', whole, ') { bool rn = xn != yn; ulong rm;', steps, ...
          'r = ', merge(result(1) == 'u', 'rn ? 0 : rm', signed), ';', ...
          '} else { double d = ', in_double(name, types), '; r = round(d);'];
  if (any (is_floating) && ! is_sum)
    text = [text, fault_text(unsure, [name, ': a 64-bit integer result that needs a long ', ...
                                      'double is not supported for gpuArray'])];
  end
  text = [text, '}'];
end
