function varargout = with_gathered (name, varargin)
  [varargin{:}] = gather (varargin{:});
  [varargout{1:nargout}] = feval (name, varargin{:});
end
