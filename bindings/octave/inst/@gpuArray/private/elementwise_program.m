% The kernel for NAME on operands of these classes.  Its parameters are a, b, the result r and, if
% some elements may be errors, fault.
function p = elementwise_program (name, types, is_constant, exponent)
  samples = cellfun (@sample, types, 'UniformOutput', false);
  result = class (feval (name, samples{:}));
  body = statements (name, types, result, exponent);

  parameters = '';
  for i = 1:numel (types)
    parameters = [parameters, kernel_type(types{i}), ' ', 'ab'(i), ...
                  merge(is_constant(i), ', ', '<>, ')];
  end
  p.operation = operation_in_messages (name);
  p.result = result;
  p.kernel = ['octave_', name];
  p.has_fault = double (! isempty (strfind (body, 'fault =')));
  p.source = sprintf ('kernel void %s(%sout %s r<>%s) {\n%s\n}\n', p.kernel, parameters, ...
                      kernel_type (result), merge (p.has_fault, ', out int fault<>', ''), body);
end

function text = operation_in_messages (name)
  words = struct ('plus', 'operator +', 'minus', 'operator -', 'times', 'product', ...
                  'rdivide', 'quotient', 'power', 'operator .^', 'and', 'operator &', ...
                  'or', 'operator |');
  text = name;
  if (isfield (words, name))
    text = words.(name);
  end
end

function text = statements (name, types, result, exponent)
  relations = struct ('eq', '==', 'ne', '!=', 'lt', '<', 'le', '<=', 'gt', '>', 'ge', '>=');
  logic = struct ('and', 'a != 0 & b != 0', 'or', 'a != 0 | b != 0', 'not', 'a == 0', ...
                  'xor', '(a != 0) != (b != 0)', 'logical', 'a != 0');
  if (isfield (relations, name))
    text = comparison (relations.(name), types);
  elseif (isfield (logic, name))
    text = ['r = ', logic.(name), ';', refuse_nan(types)];
  elseif (strcmp (name, result))
    text = ['r = ', conversion_text('a', types{1}, result), ';'];
  elseif (strncmp (name, 'bit', 3))
    text = bits_text (name, types, result);
  elseif (isinteger (sample (result)))
    text = integer_text (name, types, result);
  else
    text = floating_text (name, types, result, exponent);
  end
end

function text = refuse_nan (types)
  floating = 'ab'(ismember (types, {'single', 'double'}));
  text = '';
  if (! isempty (floating))
    text = fault_text (sprintf ('isnan(%c) | ', floating)(1:end-3), ...
                       'invalid conversion from NaN to logical');
  end
end

function text = comparison (relation, types)
  if (strcmp (types{:}))
    text = ['r = a ', relation, ' b;'];
  elseif (any (ismember (types, {'int64', 'uint64'})))
    % Where the doubles are equal the magnitudes decide, but that of 2^64 has saturated.
    text = [magnitudes_text(types), ...
            'int order = (xm > ym) - (xm < ym);', ...
            merge(strcmp (types{1}, 'uint64'), '', 'if (x == 0x1p64) order = 1;'), ...
            merge(strcmp (types{2}, 'uint64'), '', 'if (y == 0x1p64) order = -1;'), ...
            'r = x != y ? x ', relation, ' y : (xn ? -order : order) ', relation, ' 0;'];
  elseif (all (ismember (types, {'single', 'double', 'logical'})) && any (strcmp (types, 'single')))
    text = ['r = (float)a ', relation, ' (float)b;'];
  else
    text = ['r = (double)a ', relation, ' (double)b;'];
  end
end
