# Facts. Each subset adds first what needs no WMI, which only administrators may ask over WinRM.

$wmiAnswers = @{}

function Get-WmiAnswer([string]$Class, $Options) {
  if (-not $wmiAnswers.ContainsKey($Class)) {
    $wmiAnswers[$Class] = Get-CimInstance -ClassName $Class -OperationTimeoutSec $Options.gather_timeout
  }
  $wmiAnswers[$Class]
}

function Format-Time([DateTime]$Time, [string]$Format) {
  $Time.ToString($Format, [CultureInfo]::InvariantCulture)
}

function Add-Addresses($Facts, [Net.Sockets.AddressFamily]$Family) {
  $addresses = @(foreach ($interface in [Net.NetworkInformation.NetworkInterface]::GetAllNetworkInterfaces()) {
    if ($interface.OperationalStatus -ne 'Up' -or $interface.NetworkInterfaceType -eq 'Loopback') { continue }
    foreach ($unicast in $interface.GetIPProperties().UnicastAddresses) {
      if ($unicast.Address.AddressFamily -eq $Family) { $unicast.Address.ToString() }
    }
  })
  $Facts.ip_addresses += $addresses
}

$factSubsets = @{
  all_ipv4_addresses = { param($Facts) Add-Addresses $Facts InterNetwork }
  all_ipv6_addresses = { param($Facts) Add-Addresses $Facts InterNetworkV6 }

  bios = {
    param($Facts, $Options)
    $bios = Get-WmiAnswer Win32_BIOS $Options
    $Facts.bios_version = $bios.SMBIOSBIOSVersion
    $Facts.product_serial = $bios.SerialNumber
    if ($bios.ReleaseDate) { $Facts.bios_date = Format-Time $bios.ReleaseDate.ToUniversalTime() 'MM/dd/yyyy' }
    $Facts.product_name = (Get-WmiAnswer Win32_ComputerSystem $Options).Model
  }

  date_time = {
    param($Facts)
    $now = [DateTime]::Now
    $utc = $now.ToUniversalTime()
    $epoch = [DateTimeOffset]::new($utc).ToUnixTimeSeconds()
    $time = @{
      epoch = [string]$epoch
      epoch_int = $epoch
      iso8601 = Format-Time $utc 'yyyy-MM-ddTHH:mm:ssZ'
      iso8601_micro = Format-Time $utc 'yyyy-MM-ddTHH:mm:ss.ffffffZ'
      tz = [TimeZoneInfo]::Local.Id
      weekday_number = [string][int]$now.DayOfWeek
    }
    $formats = @{
      date = 'yyyy-MM-dd'; year = 'yyyy'; month = 'MM'; day = 'dd'; weekday = 'dddd'
      time = 'HH:mm:ss'; hour = 'HH'; minute = 'mm'; second = 'ss'; tz_offset = 'zzz'
      iso8601_basic = 'yyyyMMddTHHmmssffffff'; iso8601_basic_short = 'yyyyMMddTHHmmss'
    }
    foreach ($name in $formats.Keys) { $time[$name] = Format-Time $now $formats[$name] }
    $Facts.date_time = $time
  }

  distribution = {
    param($Facts, $Options)
    $Facts.os_family = 'Windows'
    $Facts.distribution_version = [Environment]::OSVersion.Version.ToString()
    $Facts.distribution_major_version = [string][Environment]::OSVersion.Version.Major
    $system = Get-WmiAnswer Win32_OperatingSystem $Options
    $Facts.distribution = $system.Caption.Trim()
    $Facts.os_name = $Facts.distribution
    $Facts.os_product_type = ('unknown', 'workstation', 'domain_controller', 'server')[$system.ProductType]
  }

  env = {
    param($Facts)
    $Facts.env = [Environment]::GetEnvironmentVariables()
  }

  memory = {
    param($Facts, $Options)
    $system = Get-WmiAnswer Win32_OperatingSystem $Options
    $Facts.memtotal_mb = [long][Math]::Ceiling($system.TotalVisibleMemorySize / 1024)
    $Facts.memfree_mb = [long][Math]::Ceiling($system.FreePhysicalMemory / 1024)
  }

  platform = {
    param($Facts, $Options)
    $network = [Net.NetworkInformation.IPGlobalProperties]::GetIPGlobalProperties()
    $Facts.hostname = $network.HostName
    $Facts.domain = $network.DomainName
    $Facts.fqdn = "$($network.HostName).$($network.DomainName)".TrimEnd('.')
    $Facts.nodename = $Facts.fqdn
    $Facts.netbios_name = [Environment]::MachineName
    $Facts.kernel = [Environment]::OSVersion.Version.ToString()
    $Facts.system = [Environment]::OSVersion.Platform.ToString()
    $Facts.architecture2 = @{ AMD64 = 'x86_64'; ARM64 = 'arm64'; x86 = 'i386' }["$env:PROCESSOR_ARCHITECTURE"]
    $Facts.architecture = (Get-WmiAnswer Win32_OperatingSystem $Options).OSArchitecture
    $Facts.system_vendor = (Get-WmiAnswer Win32_ComputerSystem $Options).Manufacturer
  }

  powershell_version = {
    param($Facts)
    $Facts.powershell_version = $PSVersionTable.PSVersion.Major
  }

  processor = {
    param($Facts, $Options)
    $processors = @(Get-WmiAnswer Win32_Processor $Options)
    $Facts.processor_count = $processors.Count
    $Facts.processor_cores = $processors[0].NumberOfCores
    $Facts.processor_threads_per_core = [int]($processors[0].NumberOfLogicalProcessors / $processors[0].NumberOfCores)
    $Facts.processor_vcpus = (Get-WmiAnswer Win32_ComputerSystem $Options).NumberOfLogicalProcessors
  }

  uptime = {
    param($Facts, $Options)
    $boot = (Get-WmiAnswer Win32_OperatingSystem $Options).LastBootUpTime
    $Facts.lastboot = Format-Time $boot 'u'
    $Facts.uptime_seconds = [long]([DateTime]::UtcNow - $boot.ToUniversalTime()).TotalSeconds
  }

  user = {
    param($Facts)
    $Facts.user_id = [Environment]::UserName
    $Facts.user_dir = [Environment]::GetFolderPath('UserProfile')
  }

  windows_domain = {
    param($Facts, $Options)
    $computer = Get-WmiAnswer Win32_ComputerSystem $Options
    $Facts.windows_domain = $computer.Domain
    $Facts.windows_domain_member = $computer.PartOfDomain
    $Facts.windows_domain_role = (
      'Stand-alone workstation', 'Member workstation', 'Stand-alone server', 'Member server',
      'Backup domain controller', 'Primary domain controller')[$computer.DomainRole]
  }
}

function Invoke-SetupModule($Call, $Result) {
  $facts = @{}
  $incomplete = @()
  foreach ($subset in $Call.arguments.subsets) {
    try {
      & $factSubsets[$subset] $facts $Call.arguments
    } catch {
      $incomplete += $subset
      $cause = $_.Exception.GetBaseException().Message
    }
  }
  if ($incomplete) { $Result.warnings = @("these facts are incomplete: $($incomplete -join ', '): $cause") }

  $Result.ansible_facts = @{ module_setup = $true; gather_subset = @($Call.arguments.gather_subset) }
  foreach ($name in $facts.Keys) { $Result.ansible_facts["ansible_$name"] = $facts[$name] }
}
