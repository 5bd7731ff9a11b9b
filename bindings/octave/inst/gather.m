% [X, Y, ...] = gather (G, H, ...)
%
% Computes each gpuArray and returns it as an ordinary array.  Other values are returned as they are.
%
% See also: gpuArray.
function varargout = gather (varargin)
  if (nargin < max (nargout, 1))
    print_usage ();
  end
  varargout = varargin;
end
