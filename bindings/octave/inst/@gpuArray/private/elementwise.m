% Applies the operator or function NAME to each element of one or two broadcast operands.
function [r, varargout] = elementwise (name, varargin)
  persistent programs = struct ();
  if (nargout > 1)
    unsupported (name, 'a second output');
  elseif (nargin > 3 && any (strcmp (name, {'plus', 'times', 'and', 'or', 'xor', 'hypot'})))
    r = feval (name, feval (name, varargin{1:end-1}), varargin{end});
    return;
  end

  types = varargin;
  is_constant = false;
  for i = 1:numel (types)
    [varargin{i}, types{i}] = operand (varargin{i});
    is_constant(i) = ! iscell (varargin{i}) && isscalar (varargin{i});
  end
  exponent = '';
  if (strcmp (name, 'power') && is_constant(end))
    exponent = kind_of_exponent (varargin{end});
  end

  key = [name, types{:}, char('0' + is_constant), exponent];
  try
    p = programs.(key);
  catch
    p = programs.(key) = elementwise_program (name, types, is_constant, exponent);
  end
  r = device ('call', p.operation, p.source, p.kernel, p.has_fault, varargin{:});
end
