% [A, B, ...] = arrayfun (F, X, Y, ...)
%
% Compiles the function F to a kernel, and applies it to each element of the broadcast inputs, of
% which at least one is a gpuArray.  F is a handle or a name.  It computes with scalars, and may
% branch, loop, call other functions, and index the arrays that it has captured.
%
% See also: gpuArray, gather.
function varargout = arrayfun (f, varargin)
  while (numel (varargin) > 2 && ischar (varargin{end-1}))
    if (! strcmpi (varargin{end-1}, 'UniformOutput') || ! varargin{end})
      unsupported ('arrayfun', sprintf ('the option ''%s''', varargin{end-1}));
    end
    varargin(end-1:end) = [];
  end
  if (is_function_handle (f))
    described = describe_value (f, 'F', 0);
  elseif (ischar (f) && isvarname (f))
    described = describe_value (evalin ('caller', ['@', f]), 'F', 0);
  else
    error ('Octave:invalid-fun-call', 'arrayfun: F must be a function handle or a function''s name');
  end
  for i = 1:numel (varargin)
    varargin{i} = operand (varargin{i});
  end
  [varargout{1:max (nargout, 1)}] = __brook__ ('arrayfun', @scalar_program, described, varargin{:});
  for i = 1:numel (varargout)
    varargout{i} = class (guarded (varargout{i}), 'gpuArray');
  end
end
