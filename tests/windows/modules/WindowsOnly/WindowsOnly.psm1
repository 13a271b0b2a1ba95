# Stand-ins for the two commands that PowerShell has only on Windows.

function Get-Acl([string]$LiteralPath) {
  [PSCustomObject]@{ Owner = 'BUILTIN\Administrators' }
}

function Get-CimInstance([string]$ClassName, [uint32]$OperationTimeoutSec) {
  if ($env:WMI_IS_DENIED) { throw 'Access denied' }
  $processor = @{ NumberOfCores = [uint32]2; NumberOfLogicalProcessors = [uint32]4 }
  $instances = @{
    Win32_BIOS = @{ SMBIOSBIOSVersion = '1.2'; SerialNumber = 'S1'; ReleaseDate = [DateTime]'2020-03-04T12:00:00Z' }
    Win32_ComputerSystem = @{
      Domain = 'WORKGROUP'; PartOfDomain = $false; DomainRole = [uint16]2
      Manufacturer = 'Example'; Model = 'One'; NumberOfLogicalProcessors = [uint32]8
    }
    Win32_OperatingSystem = @{
      Caption = 'Microsoft Windows Server 2022 Standard'; OSArchitecture = '64-bit'; ProductType = [uint32]3
      TotalVisibleMemorySize = [uint64]4194304; FreePhysicalMemory = [uint64]1048576
      LastBootUpTime = [DateTime]::Now.AddHours(-1)
    }
    Win32_Processor = $processor, $processor
    Win32_Share = @{ Name = 'IPC$'; Path = '' }, @{ Name = 'public'; Path = "$env:SHARED_FOLDER" }
  }
  foreach ($instance in $instances[$ClassName]) { [PSCustomObject]$instance }
}
