% TF = canUseGPU ()
%
% True if gpuArray has a device, which with no GPU is the CPU.
%
% See also: gpuDeviceTable.
function tf = canUseGPU ()
  try
    tf = gpuDeviceCount () > 0;
  catch
    tf = false;
  end
end
