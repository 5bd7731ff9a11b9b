% gpurng (SEED)
% STATE = gpurng ()
%
% The same as rng, because Octave's generator seeds the random numbers of the device.
function varargout = gpurng (varargin)
  [varargout{1:nargout}] = rng (varargin{:});
end
