% G = gpuArray (X)
%
% Copies the real numeric or logical array X to the device.  Operators and functions on G give
% gpuArrays, and run fused when a result is needed.  gather (G) brings the elements back.
%
% gpuArray.zeros, .ones, .eye, .rand, .randn, .randi, .Inf, .NaN, .true, .false, .colon and
% .linspace make an array on the device.
%
% See also: gather, arrayfun, gpuDevice, gputimeit.
function g = gpuArray (x = [], fields)
  if (nargin > 1)
    % The private functions pass what __brook__ gave them, as Octave does not let them call class.
    if (! strcmp (x, '__brook__'))
      error ('Octave:invalid-fun-call', 'gpuArray: called with too many inputs');
    end
    g = class (guarded (fields), 'gpuArray');
  elseif (isa (x, 'gpuArray'))
    g = x;
  elseif (ischar (x))
    unsupported ('gpuArray', 'the class ''char''');
  else
    g = class (guarded (__brook__ ('upload', operand (x))), 'gpuArray');
  end
end
