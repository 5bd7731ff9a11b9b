% gpuDeviceTable ()
% T = gpuDeviceTable ()
%
% Lists the devices, and says so if arrays run on something else than a GPU.  Octave has no tables,
% so T is a struct with a column in each field.
%
% See also: gpuDevice, gpuDeviceCount.
function t = gpuDeviceTable ()
  records = __brook__ ('devices');
  % After a call through the handle @BrookDevice, Octave 7 denies the constructor its own properties.
  devices = arrayfun (@(i) BrookDevice (records{i}, i), (1:numel (records))', 'UniformOutput', false);
  column = @(name) cellfun (@(d) d.(name), devices, 'UniformOutput', false);
  for name = {'Index', 'Device', 'Name', 'ComputeCapability', 'DeviceAvailable', 'DeviceSelected'}
    table.(name{1}) = column (name{1});
    if (! iscellstr (table.(name{1})))
      table.(name{1}) = cell2mat (table.(name{1}));
    end
  end
  if (nargout > 0)
    t = table;
    return;
  end
  printf ('Index  Device   Selected  Name\n');
  for i = 1:numel (devices)
    d = devices{i};
    printf ('%5d  %-7s  %-8s  %s\n', i, d.Device, merge (d.DeviceSelected, 'yes', 'no'), d.Name);
  end
  if (isempty (regexp (records{1}.name, '^(cuda|gl)', 'once')))
    printf ('No GPU is in use, and gpuArrays run on %s: %s\n', records{1}.name, records{1}.reason);
  end
end
