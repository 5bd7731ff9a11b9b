% N = gpuDeviceCount ()
%
% The number of devices that gpuDevice can select.  With no GPU it is 1, for the CPU.
%
% See also: gpuDevice, gpuDeviceTable.
function n = gpuDeviceCount (which = 'all')
  validatestring (which, {'all', 'available', 'supported'}, 'gpuDeviceCount');
  n = numel (__brook__ ('devices'));
end
