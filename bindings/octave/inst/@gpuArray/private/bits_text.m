% The statements of bitand, bitor, bitxor and bitshift.  Floating operands stand for whole numbers.
function text = bits_text (name, types, result)
  is_floating = isfloat (sample (result));
  if (strcmp (name, 'bitshift'))
    text = shifted (result);
    operands = 'a';
  else
    operand = @(i) [merge(is_floating, '(ulong)', ''), conversion_text('ab'(i), types{i}, result)];
    operator = struct ('bitand', '&', 'bitor', '|', 'bitxor', '^').(name);
    text = ['r = ', operand(1), operator, operand(2), ';'];
    operands = 'ab';
  end
  if (is_floating)
    outside = sprintf ('!(%c >= 0 & %c < 0x1p64 & %c == floor((double)%c)) | ', repelem (operands, 4));
    text = [text, fault_text(outside(1:end-3), [name, ': an operand that is negative, a ', ...
                             'fraction or too large is not supported for gpuArray'])];
  end
end

function text = shifted (result)
  if (isfloat (sample (result)))
    [word, kept] = deal ('ulong', sprintf ('x & (ulong)%d', flintmax (result) - 1));
  elseif (result(1) == 'u')
    [word, kept] = deal ('ulong', 'x');
  else
    % Octave does not shift the lowest bit into the sign.
    [word, kept] = deal ('long', sprintf ('n < %s - 1 ? x : 0', result(4:end)));
  end
  text = [word, ' x = a; double n = b; int count = min(fabs(n), 64.0);', ...
          'x = n > 0 ? x << count / 2 << count - count / 2 : x >> count / 2 >> count - count / 2;', ...
          'r = n == 0 ? a : (', kernel_type(result), ')(', kept, ');', ...
          fault_text('n != floor(n)', 'bitshift: K must be a scalar or array of integers')];
end
