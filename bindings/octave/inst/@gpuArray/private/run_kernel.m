% [RESULTS...] = run_kernel (OPERATION, SOURCE, KERNEL, HAS_FAULT, OPERANDS...)
%
% Calls a kernel of the text SOURCE on broadcast operands.  Ordinary scalars are its constants, and
% other operands its input streams.  Each `out` stream is a result.  With HAS_FAULT there is a last
% one, `out int fault<>`: 0, or __brook__ ('fault_code', MESSAGE), which is raised as an error when
% anything that depends on the results is read.
function varargout = run_kernel (operation, source, kernel, has_fault, varargin)
  for i = 1:numel (varargin)
    varargin{i} = operand (varargin{i});
  end
  [varargout{1:max (nargout, 1)}] = __brook__ ('call', operation, source, kernel, ...
                                               double (has_fault), varargin{:});
  for i = 1:numel (varargout)
    varargout{i} = gpuArray ('__brook__', varargout{i});
  end
end
