% TF = existsOnGPU (X)
%
% True if X is a gpuArray whose elements have not been lost to a reset of the device.
function tf = existsOnGPU (x)
  tf = false;
end
