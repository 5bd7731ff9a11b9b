% D = gpuDevice ()
% D = gpuDevice (INDEX)
% gpuDevice ([])
%
% Describes the device in use.  An INDEX selects that device, and [] closes the one in use; both
% end all gpuArrays.  wait (D) finishes the pending work, and reset (D) ends all gpuArrays.
%
% See also: gpuDeviceCount, gpuDeviceTable.
function d = gpuDevice (index)
  if (nargin > 0 && isempty (index))
    __brook__ ('select');
    d = [];
    return;
  end
  records = __brook__ ('devices');
  if (nargin > 0)
    if (! (isnumeric (index) && isscalar (index) && any (index == 1:numel (records))))
      error ('brook:device', 'gpuDevice: INDEX must be from 1 to %d', numel (records));
    end
    __brook__ ('select', records{index}.name);
  end
  index = find (cellfun (@(r) strcmp (r.name, __brook__ ('device').name), records));
  d = BrookDevice (records{index}, index);
end
