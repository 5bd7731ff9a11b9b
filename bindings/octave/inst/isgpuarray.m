% TF = isgpuarray (X)
%
% True if X is a gpuArray.
function tf = isgpuarray (x)
  tf = isa (x, 'gpuArray');
end
